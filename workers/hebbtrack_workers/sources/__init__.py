"""Where pictures come from: cameras, video files, image folders and the simulated plaza."""
