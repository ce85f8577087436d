"""What a ship's bridge can see, and the guards that watch it twice a second."""
