"""The matching method: arrays in, arrays out. It knows no database, Airflow or MLflow."""
