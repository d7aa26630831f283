"""App Links: an agent published as a page, with hooks for GitHub, Stripe and Slack."""
