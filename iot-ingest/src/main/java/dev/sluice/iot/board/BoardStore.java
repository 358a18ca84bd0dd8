package dev.sluice.iot.board;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.access.Labels;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.PublicUrl;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireFormat;
import dev.sluice.iot.device.catalog.PatternsMoved;
import java.net.URI;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.RandomUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.json.JsonMapper;

/** The tables of boards and their wall links. Only a link's digest is stored. */
@Repository
@ConditionalOnRole(Role.API)
class BoardStore {

    private static final int MOST_PER_TENANT = 200;
    private static final int MOST_LINKS = 200;
    private static final int MOST_CHARS = 128 * 1024;
    private static final JsonMapper JSON = WireFormat.mapper();
    private static final String SELECT =
            "SELECT b.*, t.name AS tenant FROM boards b JOIN tenants t ON t.id = tenant_id ";

    record Board(long id, Tenant tenant, String name, BoardSettings settings) {}

    /** {@code url} is present only in the reply that creates it. */
    record WallLink(
            UUID id,
            @Nullable String name,
            Map<String, String> labels,
            Instant createdAt,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String url) {}

    private final JdbcClient jdbc;
    private final URI publicUrl;

    BoardStore(JdbcClient jdbc, PublicUrl publicUrl) {
        this.jdbc = jdbc;
        this.publicUrl = publicUrl.value();
    }

    List<Board> of(@Nullable Long tenant) {
        return jdbc.sql(SELECT + "WHERE tenant_id = coalesce(?, tenant_id)")
                .param(tenant)
                .query(BoardStore::board)
                .list();
    }

    Optional<Board> find(TenantId tenant, String name) {
        return jdbc.sql(SELECT + "WHERE tenant_id = ? AND b.name = ?")
                .params(tenant.value(), name)
                .query(BoardStore::board)
                .optional();
    }

    Optional<Board> ofLink(UUID link) {
        return jdbc.sql(SELECT + "JOIN board_links l ON board_id = b.id WHERE l.id = ?")
                .param(link)
                .query(BoardStore::board)
                .optional();
    }

    @Transactional
    void save(TenantId tenant, String name, BoardSettings settings) {
        String text = JSON.writeValueAsString(settings);
        if (text.length() > MOST_CHARS) {
            throw Problem.tooLarge("A board's settings take up to " + MOST_CHARS / 1024 + " KB.");
        }
        jdbc.sql(
                        "INSERT INTO boards (tenant_id, name, settings) VALUES (?, ?, ?) ON CONFLICT (tenant_id, name) DO UPDATE SET settings = excluded.settings")
                .params(tenant.value(), name, text)
                .update();
        if (jdbc.sql("SELECT count(*) FROM boards WHERE tenant_id = ?")
                        .param(tenant.value())
                        .query(Long.class)
                        .single()
                > MOST_PER_TENANT) {
            throw Problem.conflict("A tenant has at most " + MOST_PER_TENANT + " boards. Delete one first.");
        }
    }

    void delete(Board board) {
        jdbc.sql("DELETE FROM boards WHERE id = ?").param(board.id()).update();
    }

    WallLink addLink(Board board, @Nullable String name, Map<String, String> labels) {
        if (linksOf(board).size() >= MOST_LINKS) {
            throw Problem.conflict("A board has at most " + MOST_LINKS + " links. Revoke one first.");
        }
        String token = Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(RandomUtils.secure().randomBytes(32));
        return jdbc.sql(
                        "INSERT INTO board_links (board_id, sha256, name, labels) VALUES (?, ?, ?, ?::jsonb) RETURNING *")
                .params(board.id(), DigestUtils.sha256Hex(token))
                .param(name)
                .param(Labels.toJson(labels))
                .query((row, n) -> link(row, publicUrl + "/wall.html#" + token))
                .single();
    }

    List<WallLink> linksOf(Board board) {
        return jdbc.sql("SELECT * FROM board_links WHERE board_id = ?")
                .param(board.id())
                .query((row, n) -> link(row, null))
                .list();
    }

    Optional<WallLink> linkOf(String token) {
        return jdbc.sql("SELECT * FROM board_links WHERE sha256 = ?")
                .param(DigestUtils.sha256Hex(token))
                .query((row, n) -> link(row, null))
                .optional();
    }

    void revoke(Board board, UUID link) {
        if (jdbc.sql("DELETE FROM board_links WHERE board_id = ? AND id = ?")
                        .params(board.id(), link)
                        .update()
                == 0) {
            throw Problem.notFound("link", link);
        }
    }

    @EventListener
    void follow(PatternsMoved moved) {
        for (Board board : of(moved.tenant().value())) {
            var next = new BoardSettings(
                    board.settings().label(),
                    board.settings().allTiles().stream()
                            .map(tile -> tile.with(moved.move().apply(tile.patterns())))
                            .toList());
            if (!next.equals(board.settings())) {
                save(moved.tenant(), board.name(), next);
            }
        }
    }

    private static Board board(ResultSet row, int number) throws SQLException {
        RequestMemory.hold(4L * row.getString("settings").length());
        return new Board(
                row.getLong("id"),
                new Tenant(new TenantId(row.getLong("tenant_id")), row.getString("tenant")),
                row.getString("name"),
                JSON.readValue(row.getString("settings"), BoardSettings.class));
    }

    private static WallLink link(ResultSet row, @Nullable String url) throws SQLException {
        return new WallLink(
                row.getObject("id", UUID.class),
                row.getString("name"),
                Labels.fromJson(row.getString("labels")),
                row.getTimestamp("created_at").toInstant().truncatedTo(ChronoUnit.MILLIS),
                url);
    }
}
