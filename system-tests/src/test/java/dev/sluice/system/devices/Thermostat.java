package dev.sluice.system.devices;

import dev.sluice.testing.ModbusPeer;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** One setpoint, which starts at 20. */
final class Thermostat implements AutoCloseable {

    private final ModbusPeer peer = ModbusPeer.tcp().set(1, ModbusPeer.HOLDING, 0, 20);
    private final Site site;

    Thermostat(Site site) {
        this.site = site;
        site.device("room", peer.device(1));
        site.holding("room", "name,address,writable\nsetpoint,0,true\n");
        site.awaitStatus("room", "online");
    }

    static List<Map<String, Object>> write(int value) {
        return List.of(Map.of("device", "room", "point", "setpoint", "value", value));
    }

    /** Returns the id of the group. */
    String submit(int value, Instant startAt) {
        return site.api()
                .post("/task-groups?action=point-write&startAt=" + startAt, write(value))
                .ok()
                .json()
                .get("id")
                .asString();
    }

    String outcome(String group) {
        return Site.outcome(site.results(group).get(0));
    }

    JsonNode group(String id) {
        return site.api().get("/task-groups/" + id).ok().json();
    }

    int value() {
        return peer.get(1, ModbusPeer.HOLDING, 0);
    }

    @Override
    public void close() throws IOException {
        peer.close();
    }
}
