"""What starts deployed agents by itself: schedules, events and webhooks, and the receipts that they leave."""
