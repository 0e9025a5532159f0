//! Where a study is kept.

use std::sync::Arc;

use bayesopt::Result;
use bayesopt::operation::{Answer, Campaign, Request};
use bayesopt::store::Store;

pub enum Home {
    Memory(Arc<Campaign>),
    Folder(Box<Store>),
}

impl Home {
    pub fn read(&mut self) -> Result<Arc<Campaign>> {
        match self {
            Self::Memory(campaign) => Ok(campaign.clone()),
            Self::Folder(store) => store.read(),
        }
    }

    pub fn update<T>(&mut self, change: impl FnOnce(&mut Campaign) -> Result<T>) -> Result<T> {
        match self {
            Self::Memory(campaign) => change(Arc::make_mut(campaign)),
            Self::Folder(store) => store.update(change),
        }
    }

    pub fn perform(&mut self, request: Request) -> Result<Answer> {
        match self {
            Self::Memory(campaign) => Arc::make_mut(campaign).perform(request),
            Self::Folder(store) => store.perform(request),
        }
    }
}
