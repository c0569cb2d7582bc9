"""How much of a mixture's mass lies in a box: any kernel in 1-D, the Gaussian in any dimension."""
