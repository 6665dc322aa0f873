FROM python:3.14-slim

WORKDIR /opt/onefold
# The libraries first, so that a change to onefold does not install them again.
COPY pyproject.toml constraints.txt ./
RUN pip install --no-cache-dir --constraint constraints.txt uv \
    && uv pip install --system --no-cache --compile-bytecode --constraints constraints.txt --requirements pyproject.toml
COPY . .
RUN uv pip install --system --no-cache --compile-bytecode --no-deps .

# A new volume takes the owner of the folder that it covers.
RUN useradd --uid 1000 --create-home onefold && install -d -o onefold -m 700 /var/lib/onefold
USER onefold
ENV ONEFOLD_HOME=/var/lib/onefold
WORKDIR /data
ENTRYPOINT ["onefold"]
