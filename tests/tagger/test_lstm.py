import keras
import numpy as np
import pytest
import tensorflow as tf

from lit_exseqreg.tagger.forest import chains, tries
from lit_exseqreg.tagger.lstm import lstm

UNITS = 3
SEQUENCES = [[1, 2, 3], [1, 2], [4], [1, 2, 3], [0, 2, 3, 3, 1], [1, 0]]
LENGTHS = np.array(list(map(len, SEQUENCES)))
SYMBOLS = np.concatenate(SEQUENCES)


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("every_step", [False, True])
def test_states_and_gradients_equal_those_of_keras(backwards, every_step):
    keras.utils.set_random_seed(0)
    reference = keras.layers.LSTM(UNITS, return_sequences=every_step, go_backwards=backwards)
    reference.build((None, None, 4))
    kernel, recurrent, bias = (weight.value for weight in reference.weights)
    embedding = tf.Variable(np.random.default_rng(0).normal(size=(5, 4)).astype(np.float32))

    def by_keras():
        outputs = [reference(tf.gather(embedding, [one]))[0] for one in SEQUENCES]
        if every_step:
            return tf.concat([one[::-1] if backwards else one for one in outputs], axis=0)
        return tf.stack(outputs)

    def by_forest(training=True):
        table = embedding @ kernel + bias
        if every_step:
            return lstm(tf.gather(table, SYMBOLS), recurrent, chains(LENGTHS)[backwards], training)
        return lstm(table, recurrent, tries(SYMBOLS, LENGTHS)[backwards], training)

    def with_gradients(states):
        with tf.GradientTape() as tape:
            outputs = states()
            loss = tf.reduce_sum(tf.sin(outputs * tf.range(1.0, len(outputs) + 1)[:, None]))
        gradients = tape.gradient(loss, [embedding, kernel, recurrent, bias])
        return [tf.convert_to_tensor(one).numpy() for one in (outputs, *gradients)]

    expected = with_gradients(by_keras)
    for ours, theirs in zip(with_gradients(by_forest), expected, strict=True):
        assert np.abs(theirs).max() > 0.01
        np.testing.assert_allclose(ours, theirs, atol=1e-4)
    np.testing.assert_allclose(by_forest(training=False), expected[0], atol=1e-6)


def test_a_common_beginning_is_read_once():
    beginnings = {tuple(one[:end]) for one in SEQUENCES for end in range(1, len(one) + 1)}
    assert len(tries(SYMBOLS, LENGTHS).forward.symbols) == len(beginnings) < len(SYMBOLS)
