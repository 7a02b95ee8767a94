from pysentrack.cli import main

main()
