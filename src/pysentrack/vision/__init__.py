"""Video to Clip: decoding, detection, optical flow, colour, the camera's motion, and a cache of it all."""
