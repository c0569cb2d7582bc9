"""How a column was recorded: its rounding step, spikes, heaps and copied rows."""
