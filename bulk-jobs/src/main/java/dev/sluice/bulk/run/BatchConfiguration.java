package dev.sluice.bulk.run;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import javax.sql.DataSource;
import org.springframework.batch.core.repository.support.JdbcJobRepositoryFactoryBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Isolation;

@Configuration(proxyBeanMethods = false)
@ConditionalOnRole(Role.WORKER)
class BatchConfiguration {

    @Bean
    JdbcJobRepositoryFactoryBean jobRepository(DataSource dataSource, PlatformTransactionManager transactions) {
        JdbcJobRepositoryFactoryBean repository = new JdbcJobRepositoryFactoryBean();
        repository.setDataSource(dataSource);
        repository.setTransactionManager(transactions);
        // Named, so that starting needs no connection.
        repository.setDatabaseType("POSTGRES");
        // A launch joins the transaction that checks the partition's lease, which is what keeps launches apart.
        repository.setValidateTransactionState(false);
        repository.setIsolationLevelForCreateEnum(Isolation.READ_COMMITTED);
        return repository;
    }
}
