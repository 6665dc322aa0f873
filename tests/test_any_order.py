"""However the files came to be as they are, the results are those of one run from empty."""

import random
import shutil

import pytest

from jobs import death

RESULTS = """
    select left_id, right_id, score, decision, decided_by, model_version, left_values, right_values, weights
    from scores order by left_id, right_id
"""
FILES = [f"deces-2024-m{month:02}.txt" for month in (1, 2, 3, 4)] + ["deces-2024-t1.txt", "deces-2024.txt"]


class World:
    """Few names, dates and acts, so that rivals, repeats, corrections and shared ids are all common."""

    def __init__(self, job, seed):
        self.job, self.draw = job, random.Random(seed)
        self.people = [self.person() for _ in range(60)]
        self.clients = [self.client() for _ in range(50)]
        self.deaths = {FILES[0]: [self.death() for _ in range(40)]}
        self.opposed, self.snapshots = [], 0
        self.job.write_deaths(self.deaths[FILES[0]], FILES[0])
        self.change_clients()
        self.change_opposition()

    def person(self):
        choice = self.draw.choice
        return {
            "surname": choice(["Vor", "Tar", "Bris"]) + choice(["lanec", "lanek", "vouzel", "mandier"]),
            "given_names": choice(["Anne", "Anne Lucie", "Annie", "Odette"]),
            "birth_date": f"193{choice('18')}04{choice('12')}2",
            "town": choice(["Brest", "Dijon", "Kervouzel", "Torvel"]),
        }

    def client(self):
        return self.draw.choice(self.people) | {"id": self.draw.randrange(200)}

    def death(self):
        number = self.draw.randrange(len(self.people))
        person = self.people[number] | ({"town": self.person()["town"]} if self.draw.random() < 0.3 else {})
        code = {"Dijon": "21231", "Torvel": "21231"}.get(person["town"], "29019")
        act = self.draw.choice([str(number % 45)] * 9 + [""])
        return death(
            "{surname}*{given_names}/".format(**person),
            2,
            person["birth_date"],
            code,
            person["town"],
            act=act,
        )

    def some_of(self, rows):
        return [row for row in rows if self.draw.random() < 0.8]

    def change_deaths(self):
        name = self.draw.choice(FILES)
        repeated = self.draw.choice([[], *self.deaths.values()])[:15]
        self.deaths[name] = self.some_of(self.deaths.get(name, repeated)) + [self.death() for _ in range(6)]
        self.job.write_deaths(self.deaths[name], name)

    def change_clients(self):
        changed = [
            client | {"town": "Dijon"} if self.draw.random() < 0.1 else client for client in self.clients
        ]
        self.clients = self.some_of(changed) + [self.client() for _ in range(10)]
        self.draw.shuffle(self.clients)
        self.snapshots += self.draw.choice([0, 1])
        self.job.write_clients(self.clients, f"clients-2024-{self.snapshots + 1:02}.csv")

    def change_opposition(self):
        rows = "".join(f"20240115;75114;{act}\n" for act in self.draw.sample(range(45), 4))
        header = "Date de décès;Code du lieu de décès;Numéro d'acte de décès\n"
        (self.job.folder / "opposition.csv").write_text(header + rows)


@pytest.mark.parametrize("seed", [1, 2])
def test_any_sequence_of_changes_ends_as_one_run_from_empty(new_job, seed):
    job = new_job()
    job.settings["sources"]["clients"]["snapshot"] = seed % 2 == 1
    job.settings["sources"]["deaths"]["opposition"] = "opposition.csv"
    world, anyway = World(job, seed), {"accepted_by": "test", "accepted_because": "random files"}
    job.run(**anyway)
    for _ in range(6):
        changes = [world.change_deaths] * 3 + [world.change_clients] * 2 + [world.change_opposition]
        for change in world.draw.sample(changes, 3):
            change()
        month = world.draw.choice([None, "2024-01", "2024-03", "2024-04"])
        job.run(
            month=month, model=1, through=world.draw.choice(["publish"] * 3 + ["load", "block"]), **anyway
        )
    job.run(model=1, **anyway)
    assert {row.work for row in job.query("select work from runs where run_id > 1")} <= {
        "increment",
        "nothing",
    }

    fresh = new_job()
    fresh.settings = job.settings | {"name": fresh.name}
    shutil.copytree(job.folder, fresh.folder, dirs_exist_ok=True)
    fresh.run(through="load")
    fresh.query(f"insert into {{store}}.models table {job.name}__store.models")
    for name in ("value_frequencies", "common_signatures", "learnt_towns"):
        fresh.query(f"create table {{store}}.model_1_{name} as table {job.name}__store.model_1_{name}")
    fresh.run(model=1, **anyway)

    results, history = job.query(RESULTS), job.query("select * from match_history")
    assert results == fresh.query(RESULTS)
    assert {row.decision for row in results} == {"match", "review", "no_match"}
    rejects = "select * from rejects order by file, line"
    assert job.query(rejects) == fresh.query(rejects)

    replayed = {
        (row.left_id, row.right_id): row.decision for row in sorted(history, key=lambda row: row.run_id)
    }
    assert {
        pair: decision for pair, decision in replayed.items() if decision != "no_match"
    } == job.decisions()

    assert job.run(model=1).startswith("Nothing is new")
    assert (job.query(RESULTS), job.query("select * from match_history")) == (results, history)
