"""Floor plans, furniture, free space and routes. Knows nothing of pixels."""
