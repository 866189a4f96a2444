"""One input through reference, solution and checker or interactor."""
