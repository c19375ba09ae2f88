"""Where games are played: jobs, their queues and dispatcher, the three pools and the referee."""
