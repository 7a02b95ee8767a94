import pytest

from pysentrack.lattice import kernels


@pytest.fixture(scope="module", params=kernels())
def kernel(request):
    return request.param
