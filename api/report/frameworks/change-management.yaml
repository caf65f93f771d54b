id: change-management
title: Change management and access
topics: [automated-changes, borrowed-changes, interactive-access]
