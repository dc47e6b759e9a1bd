"""Kafka runs in one tenant, beside Curator's recipes in another. Both outlive the leader."""

from dataclasses import replace
from pathlib import Path

import ensemble
import results
import run_kafka
from checks import DIST, RESULTS, Program, check, classpath, started

RECIPES = Path(__file__).with_name("recipes") / "Recipes.java"
ROUND = r"round (\d+) is in order"


def go_on(recipes: Program) -> None:
    recipes.wait_for(ROUND, len(recipes.lines(ROUND)) + 3)


def main() -> None:
    with ensemble.running(DIST, Path("tmp/dev").resolve(), 3, "kafka,curator") as shared:
        own = replace(shared, tenant="curator")
        java = ["java", *ensemble.LIGHT_JVM, "-cp", classpath("clients"), RECIPES]
        with started(
            "recipes", *java, own.client, own.connect_string, run_kafka.SUBTREE
        ) as recipes:
            check("the_recipes_work_before_kafka", lambda: go_on(recipes))
            run_kafka.run(replace(shared, tenant="kafka"))
            check("the_recipes_have_worked_beside_kafka_on_the_same_path", lambda: go_on(recipes))
    results.end(RESULTS)


if __name__ == "__main__":
    main()
