"""The training steps of `eadc-gan` and of a slim `stylegan2-ada` in plain fp32 PyTorch.

The networks, losses, batches and order of updates are the presets' defaults at 128x128, without classes or
augmentation.
"""

import time
from collections.abc import Callable
from itertools import pairwise

import torch  # type: ignore[import-not-found, unused-ignore]
from torch import Tensor, nn

F = nn.functional
Step = Callable[[int], None]
SIDE = 128


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    """One update of that optimiser's weights, and no gradient for any others."""
    optimiser.zero_grad()
    torch.autograd.backward(loss, inputs=optimiser.param_groups[0]["params"])
    optimiser.step()


def slope(total: Tensor, of: Tensor) -> Tensor:
    """A gradient that can itself be descended."""
    return torch.autograd.grad(total, of, create_graph=True)[0]


def eadc_gan(batch: int) -> Step:
    """EADC-GAN at a base width of 32."""
    widths = [32, 64, 128, 256]
    generator = nn.Sequential(nn.Linear(100, 256 * 64, bias=False), nn.Unflatten(1, (256, 8, 8)))
    for inputs, outputs in pairwise([*reversed(widths), 1]):
        generator.extend([nn.BatchNorm2d(inputs), nn.ReLU()])
        generator.append(nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=outputs == 1))
    generator.append(nn.Tanh())
    critic = nn.Sequential(nn.Conv2d(1, 32, 4, 2, 1), nn.LeakyReLU(0.2))
    for inputs, outputs in pairwise(widths):
        critic.append(nn.Conv2d(inputs, outputs, 4, 2, 1, bias=False))
        critic.extend([nn.InstanceNorm2d(outputs, affine=True), nn.LeakyReLU(0.2)])
    critic.append(nn.Conv2d(256, 1, 8))
    drawing, judging = (torch.optim.Adam(net.parameters(), 2e-4, (0.5, 0.999)) for net in (generator, critic))
    real = torch.rand(batch, 1, SIDE, SIDE) * 2 - 1

    def step(number: int) -> None:
        with torch.no_grad():
            fake = generator(torch.randn(batch, 100))
        mixed = real.lerp(fake, torch.rand(batch, 1, 1, 1)).requires_grad_()
        penalty = (slope(critic(mixed).sum(), mixed).flatten(1).norm(dim=1) - 1).square().mean()
        descend(judging, critic(fake).mean() - critic(real).mean() + 10 * penalty)
        if number % 5 == 0:
            descend(drawing, -critic(generator(torch.randn(batch, 100))).mean())

    return step


class Layers:
    """Equalised layers whose weights are made as they are first used."""

    def __init__(self) -> None:
        self.weights: dict[str, Tensor] = {}

    def weight(self, name: str, *shape: int) -> Tensor:
        if name not in self.weights:
            self.weights[name] = torch.randn(shape, requires_grad=True)
        weight = self.weights[name]
        return weight * weight[0].numel() ** -0.5

    def dense(self, name: str, x: Tensor, outputs: int) -> Tensor:
        return F.linear(x, self.weight(name, outputs, x.shape[1]), self.weight(name + "+", outputs))

    def conv(self, name: str, x: Tensor, outputs: int, side: int, stride: int = 1) -> Tensor:
        weight = self.weight(name, outputs, x.shape[1], side, side)
        return F.conv2d(x, weight, self.weight(name + "+", outputs), stride, side // 2 if stride == 1 else 0)

    def styled(self, name: str, x: Tensor, style: Tensor, outputs: int, doubles: bool) -> Tensor:
        factors = self.dense(name + "style", style, x.shape[1])
        weight, x = self.weight(name, outputs, x.shape[1], 3, 3), x * factors[..., None, None]
        if doubles:
            x = blur(F.conv_transpose2d(x, 4 * weight.transpose(0, 1), stride=2), 1)
        else:
            x = F.conv2d(x, weight, padding=1)
        x = x * (factors.square() @ weight.square().sum((2, 3)).T + 1e-8).rsqrt()[..., None, None]
        noise = torch.randn_like(x[:, :1]) * self.weight(name + "noise", 1)
        return rectify(x + noise + self.weight(name + "+", outputs)[:, None, None])


def rectify(x: Tensor) -> Tensor:
    return F.leaky_relu(x, 0.2) * 1.4142


def binomial(channels: int) -> Tensor:
    taps = torch.tensor([1.0, 3.0, 3.0, 1.0]) / 8
    return taps.outer(taps).repeat(channels, 1, 1, 1)


def blur(x: Tensor, padding: int, stride: int = 1) -> Tensor:
    return F.conv2d(x, binomial(x.shape[1]), None, stride, padding, groups=x.shape[1])


def stylegan2(batch: int) -> Step:
    """The slim StyleGAN2, with its two lazy penalties."""
    widths = {side: min(16 * SIDE // side, 128) for side in (4, 8, 16, 32, 64, 128)}
    generator, critic = Layers(), Layers()

    def styles(count: int) -> Tensor:
        w = F.normalize(torch.randn(count, 128)) * 128**0.5
        return rectify(generator.dense("map1", rectify(generator.dense("map0", w, 128)), 128))

    def draw(w: Tensor) -> Tensor:
        x, picture = generator.weight("constant", 1, 128, 4, 4), torch.zeros(len(w), 3, 2, 2)
        for side, width in widths.items():
            x = generator.styled(f"{side}up", x, w, width, True) if side > 4 else x
            x = generator.styled(f"{side}same", x, w, width, False)
            colours = x * generator.dense(f"{side}rgb style", w, width)[..., None, None]
            picture = F.conv_transpose2d(picture, 4 * binomial(3), None, 2, 1, groups=3)
            picture = picture + generator.conv(f"{side}rgb", colours, 3, 1)
        return picture

    def score(x: Tensor) -> Tensor:
        x = rectify(critic.conv("rgb", x, widths[SIDE], 1))
        for side, half in pairwise(reversed(widths)):
            shortcut = critic.conv(f"{side}skip", blur(x, 1, 2), widths[half], 1)
            x = blur(rectify(critic.conv(f"{side}same", x, widths[side], 3)), 2)
            x = (rectify(critic.conv(f"{side}down", x, widths[half], 3, 2)) + shortcut) * 0.7071
        variety = (x.view(4, len(x) // 4, -1).var(0, correction=0) + 1e-8).sqrt().mean(1).repeat(4)
        x = torch.cat([x, variety.view(-1, 1, 1, 1).expand(-1, 1, 4, 4)], 1)
        x = rectify(critic.conv("last", x, 128, 3)).flatten(1)
        return critic.dense("out", rectify(critic.dense("hidden", x, 128)), 1)

    score(draw(styles(4)))
    drawing, judging = (
        torch.optim.Adam(net.weights.values(), 2e-3, (0.0, 0.99)) for net in (generator, critic)
    )
    real = torch.rand(batch, 3, SIDE, SIDE) * 2 - 1

    def step(number: int) -> None:
        fake = draw(styles(batch))
        descend(judging, (F.softplus(-score(real)) + F.softplus(score(fake.detach()))).mean())
        if number % 16 == 0:
            watched = real.clone().requires_grad_()
            descend(judging, slope(score(watched).sum(), watched).square().sum() / batch)
        descend(drawing, F.softplus(-score(fake)).mean())
        if number % 4 == 0:
            w = styles(batch // 2)
            pictures = draw(w)
            lengths = slope((pictures * torch.randn_like(pictures)).sum() / SIDE, w).norm(dim=1)
            descend(drawing, (lengths - lengths.detach().mean()).square().mean())

    return step


def steps_per_second(step: Step, steps: int) -> float:
    """The rate on one thread, after a first step that takes every branch."""
    torch.set_num_threads(1)
    step(0)
    start = time.perf_counter()
    for number in range(1, steps + 1):
        step(number)
    return steps / (time.perf_counter() - start)
