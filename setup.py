"""What pyproject.toml can't say. scrapyd-deploy builds its egg by running this file."""

import sys
from tempfile import TemporaryDirectory

from setuptools import find_namespace_packages, setup

with TemporaryDirectory() as scratch:
    # pip and build choose their own folders. An egg would be built in the checkout.
    elsewhere = {"build": {"build_base": f"{scratch}/build"}, "egg_info": {"egg_base": scratch}}
    setup(
        packages=[*find_namespace_packages(include=["aggregator*"]), "aggregator.plans"],
        package_dir={"aggregator.plans": "plans"},
        options=elsewhere if "bdist_egg" in sys.argv else {},
    )
