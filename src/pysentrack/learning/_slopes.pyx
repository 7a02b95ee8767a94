# cython: language_level=3, boundscheck=False, wraparound=False
"""The histograms from which decision stumps are chosen."""


def add_slopes(
    const unsigned char[:, ::1] bins, const double[::1] gradients, const double[::1] curvatures, double[:, :, ::1] sums
):
    """Adds each row's gradient to sums[0, feature, bin] and its curvature to sums[1, feature, bin].

    `bins` has the shape (features, rows).
    """
    cdef Py_ssize_t feature, row
    cdef double* gradient_sums
    cdef double* curvature_sums
    with nogil:
        for feature in range(bins.shape[0]):
            gradient_sums, curvature_sums = &sums[0, feature, 0], &sums[1, feature, 0]
            for row in range(bins.shape[1]):
                gradient_sums[bins[feature, row]] += gradients[row]
                curvature_sums[bins[feature, row]] += curvatures[row]
