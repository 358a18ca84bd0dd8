package dev.sluice.bulk.result;

import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.group.TaskGroupStatus;
import dev.sluice.bulk.group.TaskGroups;
import dev.sluice.bulk.item.ItemStatus;
import dev.sluice.bulk.source.PageReader;
import dev.sluice.bulk.source.SourceFailure;
import dev.sluice.bulk.source.SourcePage;
import java.util.UUID;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.springframework.stereotype.Component;
import tools.jackson.databind.node.ObjectNode;

/** Reads the items that a group has finished with, as the source of one that follows it. */
@Component
public class SucceededItems {
    private static final String POSITION = "index";

    private final ItemReports reports;
    private final TaskGroups groups;

    SucceededItems(ItemReports reports, TaskGroups groups) {
        this.reports = reports;
        this.groups = groups;
    }

    public PageReader of(UUID id) {
        return new Pages(id);
    }

    private static String withKept(ItemReport report) {
        if (report.kept() == null) {
            return report.item();
        }
        ObjectNode item = (ObjectNode) ExactJson.parse(report.item());
        ExactJson.parse(report.kept()).forEachEntry((field, value) -> {
            if (value.isNull()) {
                item.remove(field);
            } else {
                item.set(field, value);
            }
        });
        return item.toString();
    }

    private final class Pages implements PageReader {
        private final UUID id;
        private int position;

        Pages(UUID id) {
            this.id = id;
        }

        @Override
        public void open(ExecutionContext context) {
            position = context.getInt(POSITION, 0);
        }

        @Override
        public void update(ExecutionContext context) {
            context.putInt(POSITION, position);
        }

        @Override
        public SourcePage read() {
            var filling = new SourcePage.Filling();
            boolean last = reports.all(completed(), ItemStatus.SUCCEEDED, position)
                    .allMatch(report -> {
                        filling.add(withKept(report));
                        position = report.index() + 1;
                        return !filling.isFull();
                    });
            // A group that is erased meanwhile would seem to end early.
            completed();
            return filling.page(last);
        }

        private TaskGroup completed() {
            TaskGroup group =
                    groups.byId(id).orElseThrow(() -> SourceFailure.forGood("the earlier group has been deleted"));
            if (group.status() == TaskGroupStatus.CANCELLED) {
                throw SourceFailure.forGood("the earlier group was cancelled");
            }
            if (!group.ended()) {
                throw new SourceFailure(ItemResult.throttled("source", "the earlier group is running again"));
            }
            return group;
        }
    }
}
