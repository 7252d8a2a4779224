"""What happened to podcasts and episodes, for the app to act on."""
