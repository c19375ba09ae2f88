"""Where games are played: jobs, their dispatch, the local pool and Dask."""
