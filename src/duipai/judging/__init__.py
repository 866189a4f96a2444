"""Gives verdicts: runs a solution on tests, and has a comparison, a checker or an interactor decide."""
