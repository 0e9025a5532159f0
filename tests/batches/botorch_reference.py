"""Prints BoTorch's q-KG for the fixed process and the batches in knowledge_gradient.rs."""

import torch
from botorch.acquisition import PosteriorMean, qKnowledgeGradient
from botorch.models import SingleTaskGP
from botorch.optim import optimize_acqf
from gpytorch.kernels import MaternKernel
from gpytorch.means import ZeroMean

torch.set_default_dtype(torch.double)
X = torch.tensor([[0.1, 0.2], [0.8, 0.3], [0.4, 0.9], [0.5, 0.5], [0.9, 0.8], [0.2, 0.6]])
Y = torch.tensor([[0.3], [1.0], [-0.4], [0.8], [0.1], [-0.9]])
BATCHES = [
    [[0.6, 0.3]],
    [[0.3, 0.1], [0.95, 0.5]],
    [[0.6, 0.2], [0.7, 0.5], [0.95, 0.1], [0.1, 0.9]],
]
BOUNDS = torch.tensor([[0.0, 0.0], [1.0, 1.0]])

kernel = MaternKernel(nu=2.5)
kernel.lengthscale = 0.3
noise = torch.full_like(Y, 0.09)
model = SingleTaskGP(
    X, Y, noise, covar_module=kernel, mean_module=ZeroMean(), outcome_transform=None
).eval()
torch.manual_seed(0)
_, best = optimize_acqf(PosteriorMean(model), BOUNDS, q=1, num_restarts=8, raw_samples=256)
for batch in BATCHES:
    score = qKnowledgeGradient(model, num_fantasies=512, current_value=best)
    value = score.evaluate(torch.tensor([batch]), bounds=BOUNDS, num_restarts=4, raw_samples=128)
    print(f"{value.item():.4f}")
