"""The service: the process that checks uploads and plays the games."""
