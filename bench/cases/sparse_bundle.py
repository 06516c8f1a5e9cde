"""Bundle adjustment of a generated scene, against Ceres's Schur solvers."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

import ours
from goals import faster_row
from harness import Array, Row
from sparse import ceres_peer

CAMERAS, POINTS = 40, 12_000
OF_CAMERA = ("rx", "ry", "rz", "tx", "ty", "tz", "f", "k1", "k2")
OF_POINT = ("X", "Y", "Z")
MODEL = """
turn = sqrt(rx[camera]^2 + ry[camera]^2 + rz[camera]^2)
c = cos(turn); s = sin(turn)/turn
dot = (rx[camera]*X[point] + ry[camera]*Y[point] + rz[camera]*Z[point])*(1 - c)/turn^2
p = c*X[point] + s*(ry[camera]*Z[point] - rz[camera]*Y[point]) + dot*rx[camera] + tx[camera]
q = c*Y[point] + s*(rz[camera]*X[point] - rx[camera]*Z[point]) + dot*ry[camera] + ty[camera]
depth = c*Z[point] + s*(rx[camera]*Y[point] - ry[camera]*X[point]) + dot*rz[camera] + tz[camera]
r2 = (p^2 + q^2)/depth^2
lens = f[camera]*(1 + r2*(k1[camera] + k2[camera]*r2))
u ~ -lens*p/depth
v ~ -lens*q/depth
"""


def project(cameras: Array, points: Array) -> Array:
    seen = Rotation.from_rotvec(cameras[:, :3]).apply(points) + cameras[:, 3:6]
    flat = -seen[:, :2] / seen[:, 2:]
    r2 = (flat**2).sum(axis=1, keepdims=True)
    pixels: Array = cameras[:, 6:7] * (1 + r2 * (cameras[:, 7:8] + cameras[:, 8:9] * r2)) * flat
    return pixels


def generate() -> tuple[dict[str, Array], Array, Array]:
    """Cameras on an arc around a cloud, each point in 3 to 6 of them, and a start that is off."""
    random = np.random.default_rng(0)
    cameras = np.zeros((CAMERAS, len(OF_CAMERA)))
    cameras[:, :6] = random.normal(scale=0.2, size=(CAMERAS, 6))
    cameras[:, 1] += np.linspace(-1.5, 1.5, CAMERAS)
    cameras[:, 5:] += [-4, 1000, -0.1, 0.02]
    points = random.uniform(-1, 1, (POINTS, 3))
    seen_by = [random.choice(CAMERAS, random.integers(3, 7), replace=False) for _ in points]
    camera = np.concatenate(seen_by)
    point = np.repeat(np.arange(POINTS), [len(each) for each in seen_by])
    u, v = random.normal(project(cameras[camera], points[point])).T
    columns = {"camera": camera.astype(float), "point": point.astype(float), "u": u, "v": v}
    off = [0.01] * 6 + [10, 0.01, 0.01]
    return columns, random.normal(cameras, off), random.normal(points, 0.02)


def run() -> Iterator[Row]:
    if not ours.has_peer("sparse_ceres"):
        return
    columns, cameras, points = generate()
    start = {
        f"{name}[{label}]": value
        for names, table in ((OF_CAMERA, cameras), (OF_POINT, points))
        for label, values in enumerate(table.tolist())
        for name, value in zip(names, values, strict=True)
    }
    seconds, result = ours.time_fit(MODEL, columns, start, repeats=5, solver={"sigma": "1"})
    ours.require_converged(result)
    job = {
        "cameras": CAMERAS,
        "start": np.concatenate([cameras, points], axis=None).tolist(),
        "sightings": np.column_stack(list(columns.values())).tolist(),
    }
    setups = [{"solver": name} for name in ("DENSE_SCHUR", "SPARSE_SCHUR", "ITERATIVE_SCHUR")]
    theirs, peer = ceres_peer.fastest(job, setups, result["rss"])
    task = f"Bundle adjustment, {len(start):,} unknowns, {columns['u'].size:,} sightings"
    yield faster_row(task, seconds, peer, theirs, goal=2)
