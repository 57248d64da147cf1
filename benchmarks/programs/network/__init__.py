"""Generated networks with random weights, and the programs that probe them."""
