"""What the layers say to each other and to clients: models, operations, intents and ports."""
