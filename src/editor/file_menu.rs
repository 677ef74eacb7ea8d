use super::Session;
#[derive(Default)]
pub struct FileMenu;
impl FileMenu {
    pub fn poll(&mut self, _: &mut Session) {}
    pub fn show(&mut self, _: &mut egui::Ui, _: &mut Session) {}
    pub fn show_progress(&mut self, _: &mut egui::Ui) {}
}
