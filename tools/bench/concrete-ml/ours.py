"""lutc's side of `tools/dev bench models`. `LUTC` names the compiler."""

import time

from sklearn.linear_model import LogisticRegression
from tasks import ALLOWED_LOSS, TREES, Prepared, Task, serve
from xgboost import XGBClassifier

import lutc
from lutc.sklearn import convert

AGREEMENTS = 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99


def prepare(name: str, task: Task) -> Prepared:
    if name == "mlp":
        model = task.network()
    else:
        model = XGBClassifier(**TREES) if name == "trees" else LogisticRegression()
        model.fit(task.training, task.training_classes)
    float_accuracy = task.accuracy(model.predict(task.held_out))
    for agreement in AGREEMENTS:
        converted = convert(model, task.training, agreement=agreement)
        program = converted.compile(threads=1)
        clear = program.run(converted.preprocessor.inputs(task.held_out), mode="clear")
        if task.accuracy(clear) >= float_accuracy - ALLOWED_LOSS:
            break
    client, key = lutc.keygen(program.interface)
    server = lutc.Server(program, key, threads=1)

    def evaluate(row: int) -> tuple[float, bool]:
        inputs = client.encrypt(converted.preprocessor.inputs(task.held_out[[row]]))
        start = time.perf_counter()
        results = server.evaluate(inputs)
        return time.perf_counter() - start, client.decrypt(results)[0] == clear[row]

    # The first row also prepares the key.
    evaluate(0)
    return Prepared(float_accuracy, task.accuracy(clear), f"agreement={agreement}", evaluate)


if __name__ == "__main__":
    serve(prepare)
