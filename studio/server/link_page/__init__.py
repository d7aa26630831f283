"""An App Link's page. It has no script, and loads nothing."""
