"""Tables, text replays and the HTML page. All of it is derived from a store."""
