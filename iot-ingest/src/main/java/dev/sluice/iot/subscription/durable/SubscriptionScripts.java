package dev.sluice.iot.subscription.durable;

import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.redis.LuaFiles;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.subscription.Channel;
import dev.sluice.iot.subscription.SubscriptionId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Runs the scripts that start with subscription.lua, on a subscription and some of its groups. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
class SubscriptionScripts {

    private static final List<String> GROUP_KEYS =
            List.of("ledger", "delays", "dead-letters", "replays", "catch-up", "removed");

    private final Lua lua;
    private final KeyPrefix stage;

    SubscriptionScripts(Lua lua, KeyPrefix stage) {
        this.lua = lua;
        this.stage = stage;
    }

    static String source(String... files) {
        return LuaFiles.source(Lua.STREAMS, "iot/subscription/durable/subscription")
                + LuaFiles.source(Stream.of(files)
                        .map("iot/subscription/durable/"::concat)
                        .toArray(String[]::new));
    }

    static RedisScript<?> script(String... files) {
        return RedisScript.of(source(files), List.class);
    }

    Lua.Row run(RedisScript<?> script, SubscriptionId id, Collection<String> groups, List<?> own) {
        return start(Lua.Lane.SHARED, script, id, groups, own).reply();
    }

    Lua.Call start(Lua.Lane lane, RedisScript<?> script, SubscriptionId id, Collection<String> groups, List<?> own) {
        return lua.start(lane, script, keys(id, groups), arguments(groups, own));
    }

    String wakeUpChannel(SubscriptionId id) {
        return Channel.WAKE.of(stage, id);
    }

    void remove(SubscriptionId id, Collection<String> groups) {
        lua.redis().unlink(keys(id, groups));
    }

    private List<String> keys(SubscriptionId id, Collection<String> groups) {
        var keys = new ArrayList<>(id.keys(stage));
        for (String group : groups) {
            GROUP_KEYS.forEach(name -> keys.add(id.key(stage, "groups/" + KeyPrefix.escape(group) + "/" + name)));
        }
        return keys;
    }

    private static List<Object> arguments(Collection<String> groups, List<?> own) {
        var arguments = new ArrayList<Object>(List.of(JsonMapper.shared().writeValueAsBytes(groups)));
        arguments.addAll(own);
        return arguments;
    }
}
