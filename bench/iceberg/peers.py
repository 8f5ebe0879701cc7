"""Flint's shell and pyiceberg on the catalog that ICEBERG_URI and ICEBERG_WAREHOUSE name, with S3 at AWS_ENDPOINT_URL."""

import json
import os
import subprocess

from pyiceberg.catalog.rest import RestCatalog


def pyiceberg() -> RestCatalog:
    return RestCatalog("lake", uri=os.environ["ICEBERG_URI"], warehouse=os.environ["ICEBERG_WAREHOUSE"], **{
        "s3.endpoint": os.environ["AWS_ENDPOINT_URL"], "s3.region": os.environ["AWS_REGION"],
        "s3.access-key-id": os.environ["AWS_ACCESS_KEY_ID"], "s3.secret-access-key": os.environ["AWS_SECRET_ACCESS_KEY"],
    })


def command(shell: str, sql: str) -> list[str]:
    settings = {"type": "rest", "uri": os.environ["ICEBERG_URI"], "warehouse": os.environ["ICEBERG_WAREHOUSE"]}
    flags = [f"--conf=spark.sql.catalog.lake.{key}={value}" for key, value in settings.items()]
    return [shell, *flags, "--conf=spark.sql.defaultCatalog=lake", "--conf=spark.sql.session.timeZone=UTC", "--format=json-strings", "-c", sql]


def flint(shell: str, sql: str) -> list[list[str | None]]:
    """Returns the rows of the last statement, as text."""
    done = subprocess.run(command(shell, sql), capture_output=True, text=True, timeout=300)
    if done.returncode:
        raise RuntimeError(f"{sql}\n{done.stdout[-2000:]}{done.stderr}")
    return json.loads(done.stdout.splitlines()[-1])["rows"]
