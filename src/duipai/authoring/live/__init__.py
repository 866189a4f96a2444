"""Makes a Hydro package whose interactor draws a new input for every test of every submission."""
