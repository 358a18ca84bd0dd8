package dev.sluice.iot.board;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.LabelParameter;
import dev.sluice.core.access.Labels;
import dev.sluice.core.access.OpenToLimited;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.Viewer;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

@Tag(name = "Boards")
@RestController
@ConditionalOnRole(Role.API)
class BoardController {

    private static final String BOARD = "/api/v1/boards/{name}";

    record BoardView(String tenant, String name, @Nullable String label, List<BoardSettings.Tile> tiles) {}

    /** {@code labels} fix what the screen shows, as the picker would. */
    record NewLink(@Nullable String name, @Nullable Map<String, String> labels) {}

    private final BoardStore boards;
    private final BoardFeeds feeds;
    private final Catalogs catalogs;

    BoardController(BoardStore boards, BoardFeeds feeds, Catalogs catalogs) {
        this.boards = boards;
        this.feeds = feeds;
        this.catalogs = catalogs;
    }

    @Operation(summary = "Create or replace a board")
    @PutMapping(BOARD)
    BoardView putBoard(
            Caller caller,
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestBody BoardSettings body) {
        var board = new BoardStore.Board(0, caller.tenant(), Names.check("name", name), body.checked());
        if (!dryRun) {
            boards.save(caller.tenant().id(), name, board.settings());
        }
        return view(caller, board).orElseThrow();
    }

    @Operation(summary = "Show a board")
    @GetMapping(BOARD)
    @OpenToLimited
    BoardView getBoard(Caller caller, @PathVariable String name) {
        return view(caller, require(caller, name)).orElseThrow(() -> Problem.notFound("board", name));
    }

    @Operation(summary = "List boards")
    @GetMapping("/api/v1/boards")
    @OpenToLimited
    Page<BoardView> listBoards(Caller caller, PageRequest page) {
        return page.slice(
                boards.of(caller.tenantIdOrNull()).stream()
                        .flatMap(board -> view(caller, board).stream())
                        .toList(),
                board -> board.name() + "\n" + board.tenant());
    }

    @Operation(summary = "Delete a board, with its links")
    @DeleteMapping(BOARD)
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteBoard(Caller caller, @PathVariable String name) {
        boards.delete(require(caller, name));
    }

    @Operation(summary = "Follow all that a board shows as server-sent events")
    @GetMapping(BOARD + "/live")
    @LabelParameter
    @OpenToLimited
    SseEmitter followBoard(
            Caller caller,
            @PathVariable String name,
            @RequestParam(required = false) @Nullable String timeZone,
            HttpServletRequest request) {
        getBoard(caller, name);
        return feeds.open(
                caller, () -> require(caller, name), Viewer.of(caller).choosing(Labels.inQuery(request)), timeZone);
    }

    @Operation(summary = "Make an address for a wall screen, which is shown once and needs no sign-in")
    @PostMapping(BOARD + "/links")
    @ResponseStatus(HttpStatus.CREATED)
    BoardStore.WallLink createLink(
            Caller caller, @PathVariable String name, @RequestBody(required = false) @Nullable NewLink body) {
        BoardStore.Board board = require(caller, name);
        caller.require(Scope.READ);
        NewLink link = requireNonNullElse(body, new NewLink(null, null));
        return boards.addLink(
                board,
                link.name() == null ? null : Labels.checkValue("name", link.name()),
                Labels.check("labels", link.labels()));
    }

    @Operation(summary = "List a board's wall links")
    @GetMapping(BOARD + "/links")
    Page<BoardStore.WallLink> listLinks(Caller caller, @PathVariable String name, PageRequest page) {
        return page.slice(boards.linksOf(require(caller, name)), link -> link.createdAt() + " " + link.id());
    }

    @Operation(summary = "Revoke a wall link. Its screens go blank")
    @DeleteMapping(BOARD + "/links/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void revokeLink(Caller caller, @PathVariable String name, @PathVariable UUID id) {
        boards.revoke(require(caller, name), id);
    }

    /** The token is in the address's fragment and then in a header, so that no proxy logs it. */
    @Hidden
    @GetMapping("/wall/live")
    SseEmitter followWall(
            @RequestHeader(name = "Sluice-Wall", defaultValue = "") String token,
            @RequestParam(required = false) @Nullable String timeZone) {
        Supplier<Problem> revoked = () -> Problem.of(404, "link-revoked", "This link is unknown or has been revoked.");
        BoardStore.WallLink link = boards.linkOf(token).orElseThrow(revoked);
        Supplier<BoardStore.Board> board = () -> boards.ofLink(link.id()).orElseThrow(revoked);
        Tenant tenant = board.get().tenant();
        return feeds.open(
                Caller.key(link.id(), tenant, Set.of(), () -> true),
                board,
                new Viewer(tenant.id(), link.labels(), link.labels()),
                timeZone);
    }

    private BoardStore.Board require(Caller caller, String name) {
        return boards.find(caller.tenant().id(), name).orElseThrow(() -> Problem.notFound("board", name));
    }

    /** Empty if the caller is limited by label, and it shows nothing of theirs. */
    private Optional<BoardView> view(Caller caller, BoardStore.Board board) {
        BoardSettings seen =
                caller.isLimited() ? board.settings().seenBy(Viewer.of(caller), catalogs.current()) : board.settings();
        return Optional.of(new BoardView(board.tenant().name(), board.name(), seen.label(), seen.allTiles()))
                .filter(view -> !caller.isLimited() || !view.tiles().isEmpty());
    }
}
