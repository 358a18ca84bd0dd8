package dev.sluice.bacnet;

import com.serotonin.bacnet4j.type.Encodable;
import com.serotonin.bacnet4j.type.error.ErrorClassAndCode;
import com.serotonin.bacnet4j.type.primitive.CharacterString;
import dev.sluice.iot.driver.Readings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A property's value, or why the device gave none. */
record Answer(@Nullable Encodable value, String error, long at) {

    static final Answer ABSENT = new Answer(null, "the device did not send it", 0);

    static Answer of(Encodable value) {
        return value instanceof ErrorClassAndCode error
                ? of(Refusal.of(error))
                : new Answer(value, "", System.currentTimeMillis());
    }

    static Answer of(Refusal refusal) {
        return new Answer(null, refusal.reason(), System.currentTimeMillis());
    }

    <T> Optional<T> as(Class<T> type) {
        return Optional.ofNullable(value).filter(type::isInstance).map(type::cast);
    }

    Optional<String> text() {
        return as(CharacterString.class)
                .map(text -> Readings.tidy(text.getValue()))
                .filter(text -> !text.isEmpty());
    }
}
