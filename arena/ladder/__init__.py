"""`arena serve`: a ladder that takes uploads, plays them and shows the ranking as it changes.

The service checks uploads and plays the games. The site is a process of its own, and runs no
stranger's code. They share the registry, and the service tells the site its status.
"""
