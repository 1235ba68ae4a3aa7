"""Each notebook's plots and explorers, one module a topic."""
