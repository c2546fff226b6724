"""Neuron, synapse and plasticity models: one TOML file of Brian2 equations each."""
