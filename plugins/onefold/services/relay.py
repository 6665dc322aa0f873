"""The private Postgres as a service: held open, and relayed to a loopback port.

Postgres itself stays on its socket. To make it listen takes a restart, which would end the runs at work
each time that the services go up or down.
"""

import asyncio
from contextlib import closing, suppress
from functools import partial

from psycopg2.extensions import parse_dsn

from onefold.errors import OnefoldError
from onefold.services.settings import Settings
from onefold.warehouse.server import PORT, private_server


def relay(settings: Settings) -> None:
    with private_server() as dsn:
        asyncio.run(_serve(settings, f"{parse_dsn(dsn)['host']}/.s.PGSQL.{PORT}"))


async def _serve(settings: Settings, socket: str) -> None:
    with closing(
        await asyncio.start_server(partial(_join, socket), settings.listen, int(settings.postgres_port))
    ):
        with suppress(OSError):
            while True:
                _, probe = await asyncio.open_unix_connection(socket)
                probe.close()
                await asyncio.sleep(2)
        raise OnefoldError("The private Postgres has stopped.")  # and starts again with this service


async def _join(socket: str, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
    with closing(to_client), suppress(OSError):
        from_server, to_server = await asyncio.open_unix_connection(socket)
        await asyncio.gather(_copy(from_client, to_server), _copy(from_server, to_client))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()
