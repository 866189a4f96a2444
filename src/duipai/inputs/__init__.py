"""Where a search's inputs come from: a generator, a shape, or the interactor itself."""
