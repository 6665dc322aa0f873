"""Entity resolution for data teams: what the DAGs and the command call."""

import os
import warnings

# This product holds personal data. Set here, because each library reads its switch when it is imported.
os.environ.update(
    DO_NOT_TRACK="true",
    DBT_SEND_ANONYMOUS_USAGE_STATS="false",
    GX_ANALYTICS_ENABLED="false",
    MLFLOW_DISABLE_TELEMETRY="true",
)
# PySpark's are for those who program it. Great Expectations imports it too, wherever it is installed.
warnings.filterwarnings("ignore", module="pyspark")
