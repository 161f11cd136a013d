"""The settings that the frontier follows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from seospider.core.site_config import SiteConfigs


@dataclass(frozen=True, slots=True)
class Policy:
    delay: float = 0.0
    concurrency: int = 1
    obey_robots: bool = True
    allowed_networks: tuple[str, ...] = ()
    renders: bool = False
    ocr_seconds: float = 0.0  # 0 if there is no OCR, so that nothing is fetched for it
    depth_bias: float = 0.5
    site_weights: Mapping[str, float] = field(default_factory=dict)
    site_budgets: Mapping[str, float] = field(default_factory=dict)
    site_configs: SiteConfigs = field(default_factory=SiteConfigs)
    revisits_per_day: float | None = None
    max_pages: int | None = None
