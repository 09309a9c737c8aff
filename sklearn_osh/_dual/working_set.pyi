class WorkingSet:
    n_values: float
