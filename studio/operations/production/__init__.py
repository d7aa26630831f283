"""The Studio's side of production: the targets that it knows, and deploying to them."""
