"""Whole ciphers give all their vectors on the chip, under each scheme and method."""

import pytest
from maskbench import campaign, catalog
from maskbench.campaign import Job
from maskbench.config import Config
from maskbench.measure import measure
from maskbench.vectors import read_vectors


def jobs():
    aes, present = catalog.find("aes-table"), catalog.find("present-table")
    ascon = catalog.find("ascon")
    for cipher in (aes, present):
        for method in campaign.table_methods(cipher).values():
            yield from (Job(cipher, c) for c in campaign.at((1, 2), method))
    yield from (Job(aes, campaign.with_field(name)) for name in campaign.FIELDS)
    for cipher in (ascon, catalog.find("xoodoo"), catalog.KECCAK):
        yield from (Job(cipher, config) for config in campaign.TOFFOLI.values())
    sliced = campaign.at(campaign.SLICED_ORDERS, Config(scheme="sliced"))
    yield from (Job(b, c) for c in sliced for b in campaign.SLICED_CIPHERS)
    for model in ("value", "transition"):
        fewer = Config(model=model, defines=campaign.FEWER.defines)
        yield from (Job(ascon, c) for c in campaign.at((4, 5, 6, 7, 17), fewer))


QUICK = (
    "aes-table/word,d1,value,isw,fast,O2,MASK_TABLES=MASK_TABLES_KHL",
    "present-table/word,d2,value,isw,fast,O2,MASK_TABLES=MASK_TABLES_CRV",
    "ascon/word,d2,value,toffoli,fast,O2",
    "fantomas/word,d3,value,sliced,fast,O2",
    "ascon/word,d7,transition,isw,fast,O2,MASK_FEWER_RANDOMS=1",
)


@pytest.mark.parametrize(
    "job",
    [
        pytest.param(j, marks=[] if str(j) in QUICK else pytest.mark.long)
        for j in jobs()
    ],
    ids=str,
)
def test_vectors(emulator, job):
    for vector in read_vectors(job.benchmark.vectors):
        # This raises if the result is wrong.
        measure(emulator, job.benchmark, job.config, job.benchmark.plan([vector], 32))


def test_keccak_draws_nothing_in_its_rounds(emulator):
    """One word for each of the state's 50, and one for the sharing of zero."""
    cost = measure(emulator, catalog.KECCAK, campaign.TOFFOLI["2"])
    assert cost.random_words == 51
