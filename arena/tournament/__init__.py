"""The formats, which say what games they want, and the runner that serves any of them."""
