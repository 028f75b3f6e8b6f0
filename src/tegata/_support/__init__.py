"""What any program needs: array types, defaults, files, threads, text and compiling."""
