"""The pipes to a bot, and the protocol that is spoken over them."""
