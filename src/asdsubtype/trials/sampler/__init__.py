"""The collapsed Gibbs sampler, and its diagnostics."""
