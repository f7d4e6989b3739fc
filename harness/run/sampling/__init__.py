"""Takes the samples from which a workload's layouts are predicted."""

from harness.run.sampling.samplers import SampledInputs, sampled, sampler_of

__all__ = ["SampledInputs", "sampled", "sampler_of"]
